<?xml version="1.0" encoding="UTF-8"?>
<TEI xmlns="http://www.tei-c.org/ns/1.0">
  <teiHeader>
    <fileDesc>
      <titleStmt><title>Florence Nightingale and the reform of nursing</title></titleStmt>
      <publicationStmt><p>An example for libner, under the project's licence.</p></publicationStmt>
      <sourceDesc><p>Born digital.</p></sourceDesc>
    </fileDesc>
  </teiHeader>
  <text xml:lang="en">
    <body>
      <pb n="1"/>
      <head>The reform of nursing</head>
      <p><persName>Florence Nightingale</persName> was born in Italy in 1820 and grew up in
        <placeName>England</placeName>. In October 1854 Sidney Herbert asked her, on behalf of the
        War Office, to lead a party of nurses to the army hospital at Scutari.<note>Scutari is now a
        district of Istanbul.</note> Reports in The Times had told readers in London how the sick
        and wounded were neglected there. Mary Seacole visited her on the way to Bala<lb
        break="no"/>clava in 1855.</p>
      <p>After the war she put her case to Queen Victoria at Balmoral, and with the statistician
        William <pb n="2"/>Farr she showed that far more soldiers had died of disease than of their
        wounds. In 1858 she became the first woman to be elected to what is now the
        <orgName>Royal Statistical Society</orgName>. Her school for nurses opened in London in
        1860.</p>
    </body>
  </text>
</TEI>
